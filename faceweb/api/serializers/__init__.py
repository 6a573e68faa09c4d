"""What requests and answers hold. Their help texts and examples make up the reference."""
