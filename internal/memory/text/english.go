package text

// These lists are switch statements because a map would be built at every start of ao.

// isStopWord reports whether a word is only grammar.
func isStopWord(word string) bool {
	switch word {
	case "a", "about", "above", "after", "again", "against", "all", "also", "am", "an", "and", "any", "are", "as",
		"at", "be", "because", "been", "before", "being", "below", "between", "both", "but", "by", "can", "cannot",
		"could", "d", "did", "do", "does", "doing", "done", "down", "during", "each", "either", "else", "ever", "few",
		"for", "from", "further", "had", "has", "have", "having", "he", "her", "here", "hers", "herself", "him",
		"himself", "his", "how", "i", "if", "in", "into", "is", "it", "its", "itself", "just", "ll", "m", "me",
		"might", "more", "most", "much", "must", "my", "myself", "no", "nor", "not", "of", "off", "on", "once",
		"only", "onto", "or", "other", "our", "ours", "ourselves", "out", "over", "own", "re", "s", "same", "shall",
		"she", "should", "so", "some", "such", "t", "than", "that", "the", "their", "theirs", "them", "themselves",
		"then", "there", "these", "they", "this", "those", "though", "through", "to", "too", "under", "until", "up",
		"upon", "us", "ve", "very", "was", "we", "were", "what", "when", "where", "whether", "which", "while", "who",
		"whom", "whose", "why", "will", "with", "would", "you", "your", "yours", "yourself", "yourselves":
		return true
	}
	return false
}

// baseForm undoes the irregular inflections that no suffix rule reaches.
func baseForm(word string) string {
	switch word {
	case "ate", "eaten":
		return "eat"
	case "became":
		return "become"
	case "began", "begun":
		return "begin"
	case "bent":
		return "bend"
	case "bought":
		return "buy"
	case "broke", "broken":
		return "break"
	case "brought":
		return "bring"
	case "built":
		return "build"
	case "came":
		return "come"
	case "caught":
		return "catch"
	case "children":
		return "child"
	case "chose", "chosen":
		return "choose"
	case "dealt":
		return "deal"
	case "drank", "drunk":
		return "drink"
	case "drew", "drawn":
		return "draw"
	case "drove", "driven":
		return "drive"
	case "dug":
		return "dig"
	case "fed":
		return "feed"
	case "feet":
		return "foot"
	case "fell", "fallen":
		return "fall"
	case "felt":
		return "feel"
	case "flew", "flown":
		return "fly"
	case "forgot", "forgotten":
		return "forget"
	case "fought":
		return "fight"
	case "found":
		return "find"
	case "froze", "frozen":
		return "freeze"
	case "gave", "given":
		return "give"
	case "got", "gotten":
		return "get"
	case "grew", "grown":
		return "grow"
	case "heard":
		return "hear"
	case "held":
		return "hold"
	case "hid", "hidden":
		return "hide"
	case "hung":
		return "hang"
	case "indices":
		return "index"
	case "kept":
		return "keep"
	case "knew", "known":
		return "know"
	case "led":
		return "lead"
	case "lost":
		return "lose"
	case "made":
		return "make"
	case "meant":
		return "mean"
	case "men":
		return "man"
	case "met":
		return "meet"
	case "mice":
		return "mouse"
	case "overrode", "overridden":
		return "override"
	case "paid":
		return "pay"
	case "ran":
		return "run"
	case "rebuilt":
		return "rebuild"
	case "rewrote", "rewritten":
		return "rewrite"
	case "rode", "ridden":
		return "ride"
	case "said":
		return "say"
	case "sang", "sung":
		return "sing"
	case "sat":
		return "sit"
	case "saw", "seen":
		return "see"
	case "sent":
		return "send"
	case "shot":
		return "shoot"
	case "shown":
		return "show"
	case "slept":
		return "sleep"
	case "sold":
		return "sell"
	case "sought":
		return "seek"
	case "spent":
		return "spend"
	case "spoke", "spoken":
		return "speak"
	case "stole", "stolen":
		return "steal"
	case "stood":
		return "stand"
	case "stuck":
		return "stick"
	case "swam", "swum":
		return "swim"
	case "taught":
		return "teach"
	case "thought":
		return "think"
	case "threw", "thrown":
		return "throw"
	case "told":
		return "tell"
	case "took", "taken":
		return "take"
	case "understood":
		return "understand"
	case "went", "gone", "goes":
		return "go"
	case "woke", "woken":
		return "wake"
	case "women":
		return "woman"
	case "won":
		return "win"
	case "wore", "worn":
		return "wear"
	case "wrote", "written":
		return "write"
	}
	return word
}
