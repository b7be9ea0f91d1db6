package observations

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"almanac/internal/testkit"
	"almanac/schema"
	"almanac/sql"
)

func TestARoundedMeasurementIsToldFromStatesThatAreFigures(t *testing.T) {
	db, err := schema.Ephemeral(t.Context(), schema.Options{})
	testkit.Check(t, err)
	defer db.Close()
	testkit.Check(t, db.Exec(t.Context(), sql.Query("observations/incoming")))
	var random *rand.Rand
	usually := func(usual, otherwise int) string { return fmt.Sprint([]int{usual, otherwise}[random.IntN(2)]) }
	for name, c := range map[string]struct {
		state     func(subject, day int) string
		isRefused bool
	}{
		"latencies":               {func(int, int) string { return fmt.Sprint(20 + random.IntN(100)) }, true},
		"latencies with a unit":   {func(subject, _ int) string { return fmt.Sprint(10*subject+random.IntN(20), " ms") }, true},
		"temperatures":            {func(int, int) string { return fmt.Sprintf("%d,%d", random.IntN(8)-4, random.IntN(10)) }, true},
		"latencies and timeouts":  {func(int, int) string { return []string{"timeout", fmt.Sprint(random.IntN(90))}[min(1, random.IntN(4))] }, true},
		"status codes":            {func(int, int) string { return usually(200, 400+random.IntN(30)) }, false},
		"a few restless codes":    {func(int, int) string { return fmt.Sprint(400 + random.IntN(12)) }, false},
		"exit codes":              {func(int, int) string { return usually(0, random.IntN(256)) }, false},
		"versions":                {func(subject, day int) string { return fmt.Sprint(subject, ".", day/3) }, false},
		"a new version every day": {func(subject, day int) string { return fmt.Sprint(subject%2, ".", day) }, false},
		"words":                   {func(int, int) string { return fmt.Sprint("node-", random.IntN(90)) }, false},
	} {
		random = rand.New(rand.NewPCG(1, 2))
		var rows []schema.Row
		for i := range 240 {
			subject, day := i%8, i/8
			rows = append(rows, schema.Row{uint64(1), DefaultKind, fmt.Sprint(subject), time.Date(2026, 10, 1+day, 0, 0, 0, 0, time.UTC), c.state(subject, day), nil})
		}
		testkit.Check(t, db.Exec(t.Context(), "DELETE FROM incoming"))
		testkit.Check(t, db.Append("temp.incoming", rows))
		err := (&reader{db: db}).checkStates(t.Context())
		if testkit.Equal(t, name+" are refused", err != nil, c.isRefused); c.isRefused {
			testkit.Fails(t, err, "in 240 rows, which looks like a measurement")
		}
	}
}
