echo new >a.txt
echo "I changed a.txt."
