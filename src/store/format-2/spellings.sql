-- How the values of a batch are spelled. With `meant` and `written` they are further spellings of placeholders that
-- another batch holds: what a value means without the escapes of its source, and how it was written somewhere. Any
-- other text names the kind of place in which they were found, and NULL says that this is not known.
ALTER TABLE batches ADD COLUMN spelling TEXT;
