package match

import "hash/maphash"

// The seed is random, so no input can be made to collide.
var seed = maphash.MakeSeed()

// sums identify a value. Two values mean the same if their meanings are equal
// and their ids and volatile values pair up.
type sums struct {
	meaning uint64 // everything but the two below
	ids     uint64 // call ids; 0 if there are none
	values  uint64 // volatile values; 0 if there are none
}

func hash(s string) uint64 { return maphash.String(seed, s) }

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// extend is mix, except that nothing added to nothing stays nothing.
func extend(sum, more uint64) uint64 {
	if more == 0 {
		return sum
	}
	return mix(sum, more)
}

// seal finds the volatile values in v, which stands at path, and computes its sums.
func (f *Finder) seal(v *value, path []step) *value {
	if !f.covers(path) {
		f.groupKeys(v)
		for i, item := range v.items {
			v.items[i] = f.seal(item, append(path, v.step(i)))
		}
	}
	return f.sealTop(v, path)
}

// sealTop is seal for a value whose items are sealed already.
func (f *Finder) sealTop(v *value, path []step) *value {
	if f.covers(path) {
		if v.isContainer() {
			v = newText(v.String())
		}
		return &value{kind: volatile, text: v.text, marks: []string{v.text}, sums: sums{meaning: uint64(volatile), values: hash(v.text)}}
	}
	switch v.kind {
	case callID, resultID:
		v.sums.ids = hash(v.text)
	case literal, text:
		masked := v.text
		if !namesVersion(path) {
			masked, v.marks = f.mask(v.text)
		}
		v.sums.meaning = hash(masked)
		for _, mark := range v.marks {
			v.sums.values = mix(v.sums.values, hash(mark))
		}
	default:
		v.sums = sumItems(v)
	}
	tag := uint64(v.kind) << 1
	if v.embedded {
		tag++
	}
	v.sums.meaning = mix(v.sums.meaning, tag)
	return v
}

func sumItems(v *value) sums {
	var total sums
	for i, item := range v.items {
		if v.kind == bag {
			total = sums{total.meaning + item.sums.meaning, total.ids + item.sums.ids, total.values + item.sums.values}
			continue
		}
		if v.kind == object {
			total.meaning = mix(total.meaning, hash(v.keys[i]))
		}
		total = sums{mix(total.meaning, item.sums.meaning), extend(total.ids, item.sums.ids), extend(total.values, item.sums.values)}
	}
	return total
}
