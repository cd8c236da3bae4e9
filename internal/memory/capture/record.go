package capture

func (w *writer) apiFailed(Lesson) error        { return nil }
func (w *writer) repeated(Lesson, bool) error   { return nil }
func (w *writer) fixFailed(Lesson, known) error { return nil }
func (w *writer) fixesHeld(Lesson) error        { return nil }
