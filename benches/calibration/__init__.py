"""Hard cases with exact answers, to see whether every error bar means what it says."""
