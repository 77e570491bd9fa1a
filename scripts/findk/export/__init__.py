"""The output files other than the report: tables, summary, workbook and bundle."""
