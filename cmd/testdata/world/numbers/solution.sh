echo 9
