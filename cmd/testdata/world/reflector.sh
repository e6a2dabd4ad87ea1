echo '{"worked":"It ended.","didnt":"no signal","lesson":"Nothing went wrong in a run this small.","target":"none","change":"none"}'
