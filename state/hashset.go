package state

// hashSet is a set of well-mixed hashes. Adding to a map took a sixth of the time of reading a long history.
type hashSet struct {
	slots []uint64 // zero is empty; the length is a power of two
	count int
}

// add reports whether the hash is new.
func (s *hashSet) add(hash uint64) bool {
	if 4*s.count >= 3*len(s.slots) {
		grown := hashSet{slots: make([]uint64, max(256, 2*len(s.slots)))}
		for _, old := range s.slots {
			if old != 0 {
				grown.add(old)
			}
		}
		*s = grown
	}
	hash = max(hash, 1)
	for at := hash; ; at++ {
		switch slot := &s.slots[at&uint64(len(s.slots)-1)]; *slot {
		case hash:
			return false
		case 0:
			*slot, s.count = hash, s.count+1
			return true
		}
	}
}
