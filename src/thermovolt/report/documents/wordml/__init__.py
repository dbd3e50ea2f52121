"""Word's file format, WordprocessingML (ECMA-376), as far as the report and a firm's template need it."""
