// Package group cuts work into pieces that are worth a query or a transaction each.
package group

// BySize cuts items, in order, into groups that each end once their sizes reach enough.
func BySize[T any](items []T, enough int, size func(T) int) (groups [][]T) {
	start, total := 0, 0
	for i, item := range items {
		if total += size(item); total >= enough || i == len(items)-1 {
			groups, start, total = append(groups, items[start:i+1]), i+1, 0
		}
	}
	return groups
}
