-- SQLite notices damage to its own structure, but not to what a row holds. `checksum` is a function of ours: the CRC-32
-- of its arguments. `stamp` is random and new with each change to the row, because after a backup is put back, other
-- rows are given the same ids.
ALTER TABLE batches ADD COLUMN checksum INTEGER;
ALTER TABLE batches ADD COLUMN stamp INTEGER;
UPDATE batches SET stamp = random(), checksum = checksum(session, label, bare, placeholders, lengths, content, spelling);

-- `revision` is random and new whenever placeholders are given out. `highest_number` is the highest that one has had.
-- Those up to `lost_numbers` may have been given out by rows that went when a backup was put back.
ALTER TABLE about ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE about ADD COLUMN highest_number INTEGER NOT NULL DEFAULT 0;
ALTER TABLE about ADD COLUMN lost_numbers INTEGER NOT NULL DEFAULT 0;
