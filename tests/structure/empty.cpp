// The translation unit into which a header is included alone.
