"""The writers: tables and documents as the bytes of each format."""
