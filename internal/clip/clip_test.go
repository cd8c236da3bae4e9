package clip

import "testing"

func TestCharactersStayWhole(t *testing.T) {
	for n, want := range map[int][2]string{
		-1: {"", "…"},
		0:  {"", "…"},
		3:  {"a", "a…"},
		4:  {"a日", "a日…"},
		7:  {"a日本", "a日本"},
	} {
		if got := [2]string{Head("a日本", n), Marked("a日本", n)}; got != want {
			t.Errorf("at %d bytes: got %q, want %q", n, got, want)
		}
	}
}
