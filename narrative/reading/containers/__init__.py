"""From a source to a table, whatever holds it: text, JSON, XES, a workbook or a frame."""
