# The user's file or directory -> passages, their tokens and embeddings, and the TF-IDF matrix.


use rule stage as ingest with:
    """Read the texts."""
    input:
        RUN.require_input,
    output:
        declare_directory("ingest"),
    threads: ALL_CORES
    params:
        function="findk.ingest.corpus.read_corpus",
        arguments=Arguments(source=PLAN.input_file, read_settings=SETTINGS.read_settings),


use rule stage as split with:
    """Segment and normalize the texts, and detect their languages and footers."""
    input:
        corpus=rules.ingest.output,
    output:
        declare_directory("split"),
    threads: ALL_CORES
    params:
        function="findk.text.segmentation.split_corpus",
        arguments=Arguments(
            unit=SETTINGS.unit,
            language=SETTINGS.language,
            markup=SETTINGS.clean.markup,
            boilerplate=SETTINGS.clean.boilerplate,
        ),


use rule stage as fetch_model with:
    """Select the embedding model, and download it if it is not cached."""
    input:
        passages=rules.split.output,
    output:
        declare_directory("fetch_model"),
    localrule: True  # a cluster's nodes may have no network
    params:
        function="findk.embedding.model_selection.select_embedding_model",
        arguments=Arguments(meaning=SETTINGS.meaning, method=SETTINGS.space.method),
        preload=["huggingface_hub.file_download"] if SETTINGS.meaning != "none" else [],


use rule stage as embed with:
    """Embed each distinct text."""
    input:
        passages=rules.split.output,
        model_selection=rules.fetch_model.output,
    output:
        declare_directory("embed"),
    threads: ALL_CORES // 2  # leaves cores for cleaning
    resources:
        mem_mb=PLAN.estimate_memory(4, extra_mb=1500),
    params:
        function="findk.embedding.encoder.embed_passages",
        arguments=Arguments(),


use rule stage as clean with:
    """Lowercase, drop punctuation, digits and stop words, and stem."""
    input:
        passages=rules.split.output,
    output:
        declare_directory("clean"),
    threads: ALL_CORES // 2
    resources:
        mem_mb=PLAN.estimate_memory(14),
    params:
        function="findk.text.cleaning.clean_passages",
        arguments=Arguments(clean=SETTINGS.clean),


use rule stage as tfidf with:
    """Count the terms and weight them by TF-IDF."""
    input:
        cleaned=rules.clean.output,
        model_selection=rules.fetch_model.output,
    output:
        declare_directory("tfidf"),
    resources:
        mem_mb=PLAN.estimate_memory(14),
    params:
        function="findk.workflow.stages.build_term_matrix",
        arguments=Arguments(tfidf=SETTINGS.tfidf),
