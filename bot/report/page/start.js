returnToAddress();
