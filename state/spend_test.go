package state

import "testing"

func TestAnEventFindsItsCallAmongSeveral(t *testing.T) {
	var run Run
	for _, event := range []Payload{
		Started{}, Called{Number: 1}, Called{Number: 2},
		Returned{Call: 1, Usage: Usage{USD: 1, HasCost: true}}, Used{Usage: Usage{USD: 2, HasCost: true}},
		ChildSpent{Run: "child", Usage: Usage{USD: 3, HasCost: true}}, ChildSpent{Run: "child", Usage: Usage{USD: 4, HasCost: true}},
	} {
		run.Apply(Event{Data: event})
	}
	if run.Calls[0].Usage.USD != 1 || run.Calls[1].Usage.USD != 2 || run.Spend().USD != 7 {
		t.Fatalf("calls %+v, and $%v in all", run.Calls, run.Spend().USD)
	}
}
