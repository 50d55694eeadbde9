"""Mails published reports to their readers, and failures to their owner."""
