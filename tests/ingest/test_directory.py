"""A directory is read as one record a file."""

import docx

from findk.ingest.directory import list_input


def test_directory_is_listed_and_read(read_file, tmp_path):
    directory = tmp_path / "docs"
    files = {"a/b/1.TXT": "one", "a/2.html": "<p>t<b>w</b>o</p><script>x</script><p>&amp;</p>"}
    files |= {"bad.pdf": "?", "photo.png": "?", "log.txt": "", ".hidden": "", "~$c.docx": ""}
    files |= {"out/x.txt": "", "old/work/.findk": "", "old/report.html": ""}
    files |= {"new/.findk/record": "", "new/report.html": ""}
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content)
    (directory / "a" / "loop").symlink_to(directory)
    document = docx.Document()
    document.add_paragraph("three")
    document.add_table(1, 1).cell(0, 0).text = "four"
    document.save(directory / "c.docx")
    actual = read_file("docs")
    assert actual["id"] == ["a/2.html", "a/b/1.TXT", "bad.pdf", "c.docx", "photo.png"]
    assert list_input(directory, directory / "out").files == tuple(
        directory / name for name in actual["id"]
    )
    assert actual["text"] == ["two\n&", "one", "", "three\nfour", ""]
    assert actual["columns"]["folder_2"] == ["", "b", "", "", ""]
    assert list(actual["unreadable"]) == ["2", "4"]
    assert list(read_file("docs", filter_column="folder_1", filter_values=[""])["unreadable"]) == [
        "0",
        "2",
    ]
