package wire

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
)

// Root is the RFC 6962 tree hash of ids, which must be in ascending order.
func Root(ids []Hash) Hash {
	var node [1 + 2*len(Hash{})]byte
	switch len(ids) {
	case 0:
		return Sum(nil)
	case 1:
		copy(node[1:], ids[0][:])
		return Sum(node[:1+len(Hash{})])
	}
	left, right := Root(ids[:split(ids)]), Root(ids[split(ids):])
	node[0] = 1
	copy(node[1:], left[:])
	copy(node[1+len(left):], right[:])
	return Sum(node[:])
}

// split is the largest power of two below the number of ids (RFC 6962, section 2.1).
func split(ids []Hash) int { return 1 << (bits.Len(uint(len(ids)-1)) - 1) }

// CheckRoot sorts ids and requires that they are distinct and give the signed root.
func CheckRoot(ids []Hash, signed Hash) error {
	slices.SortFunc(ids, Hash.Compare)
	for i := 1; i < len(ids); i++ {
		if ids[i] == ids[i-1] {
			return fmt.Errorf("capsule %s occurs twice", ids[i])
		}
	}
	return expect("Merkle root does not recompute", Root(ids), signed)
}

// ProveInclusion gives the audit path of ids[index], from the leaf upwards.
func ProveInclusion(ids []Hash, index int) []Hash {
	if len(ids) < 2 {
		return nil
	}
	k := split(ids)
	if index < k {
		return append(ProveInclusion(ids[:k], index), Root(ids[k:]))
	}
	return append(ProveInclusion(ids[k:], index-k), Root(ids[:k]))
}

// CheckInclusion checks an audit path with an implementation other than ours.
func CheckInclusion(id Hash, index, size int, path []Hash, root Hash) error {
	nodes := make([][]byte, len(path))
	for i := range path {
		nodes[i] = path[i][:]
	}
	hasher := rfc6962.DefaultHasher
	return proof.VerifyInclusion(hasher, uint64(index), uint64(size), hasher.HashLeaf(id[:]), nodes, root[:])
}
