"""The starter vocabularies and the prior that training starts from."""
