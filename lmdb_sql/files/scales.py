"""What the terminal, the pages and the plots show alike."""

# A factor this surprising gets the fullest bar or shade: about one in a million.
MOST_BITS = 20


def shown_prob(prob: float | None) -> str:
    if prob is None:
        return "none"
    return f"{prob:.4f}" if prob >= 1e-3 or prob == 0 else f"{prob:.1e}"
