"""Tables in and out of other formats. Nothing here touches Django or the database.

`reading.py` takes each file through these steps. `process.py` runs the first three apart, for a PDF or a large file.

1. The first reader in `registry.py` that claims the `Source` reads it. A reader knows its format's syntax, and no more.
2. Readers hand what they find to shared code, which makes a `Draft` of each table. Rows of cells go to `grid.py`, lines
   of text to `plain.py`, and a mix of headings, prose and tables to `document.py`.
3. `finishing.py` gives each draft its title and its die.
4. Once the drafts of all the files have their ids, `linking.py` turns the links between them into references.
5. `finishing.py` makes a valid table of each draft.

`writers/` has the formats that are exported.
"""

from tables.formats.reading import read_file, read_files, read_paste
from tables.formats.results import Export, Found, Reading
from tables.formats.writers.exporting import export
from tables.formats.writers.registry import EXPORT_FORMATS

__all__ = ["EXPORT_FORMATS", "Export", "Found", "Reading", "export", "read_file", "read_files", "read_paste"]
