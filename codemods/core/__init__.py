"""What every stage shares: spans, symbols, edits, findings, outcomes and errors."""
