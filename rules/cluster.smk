# The TF-IDF matrix and the embeddings -> a clustering for each k, the chosen k, and its quality.


use rule stage as space with:
    """Give each document coordinates, smoothed over its nearest neighbors."""
    input:
        term_matrix=rules.tfidf.output,
        embeddings=rules.embed.output,
    output:
        declare_directory("space"),
    threads: ALL_CORES // 2  # leaves cores for the chance job
    params:
        function="findk.cluster.spaces.build_space",
        arguments=Arguments(space=SETTINGS.space, seed=SETTINGS.seed),


use rule stage as chance with:
    """Estimate the scores of word-shuffled text, the null baseline."""
    input:
        cleaned=rules.clean.output,
        term_matrix=rules.tfidf.output,
        embeddings=rules.embed.output,
    output:
        declare_directory("chance"),
    priority: 1  # or it would queue behind the k-means jobs, and delay the choice of k
    resources:
        mem_mb=PLAN.estimate_memory(2),
    params:
        function="findk.cluster.null_model.estimate_null_baseline",
        arguments=Arguments(space=SETTINGS.space, seed=SETTINGS.seed),


use rule stage as kmeans with:
    """Cluster at one k."""
    input:
        space=rules.space.output,
    output:
        declare_directory("kmeans", "-k{k}"),
    log:
        PLAN.get_log_path("-k{k}"),
    params:
        function="findk.cluster.kmeans.fit_kmeans",
        arguments=Arguments(kmeans=SETTINGS.kmeans, seed=SETTINGS.seed),
        preload=["sklearn.cluster"] if SETTINGS.space.method == "none" else [],
        options="--k {k}",


use rule stage as choose with:
    """Score every k by its silhouette, and choose one."""
    input:
        space=rules.space.output,
        kmeans_results=expand(rules.kmeans.output, k=SETTINGS.k_range),
        null_baseline=rules.chance.output,
    output:
        declare_directory("choose"),
    threads: ALL_CORES
    params:
        function="findk.cluster.selection.select_k",
        arguments=Arguments(score=SETTINGS.choose.score),


use rule stage as assess with:
    """Measure each document's silhouette and each cluster's stability."""
    input:
        term_matrix=rules.tfidf.output,
        space=rules.space.output,
        kmeans_results=expand(rules.kmeans.output, k=SETTINGS.fitted_k_values),
        null_baseline=rules.chance.output,
        k_selection=rules.choose.output,
    output:
        declare_directory("assess"),
    threads: ALL_CORES
    params:
        function="findk.cluster.assessment.assess_clustering",
        arguments=Arguments(
            k_final=SETTINGS.k_final,
            choose=SETTINGS.choose,
            kmeans=SETTINGS.kmeans,
            seed=SETTINGS.seed,
        ),
