"""GenICam cameras through Harvesters. A driver can hang or crash, so use a child process."""
