package arena;

/** A legal move of the two-player game. Its x counts from the left, and its y from the bottom. */
public final class VersusCandidate {
    final int index;
    private final VersusView view;

    VersusCandidate(VersusView view, int index) {
        this.view = view;
        this.index = index;
    }

    /** The piece's letter. */
    public String piece() {
        return view.names("piece")[index];
    }

    /** {@code north}, {@code east}, {@code south} or {@code west}. */
    public String orientation() {
        return view.names("orientation")[index];
    }

    /** The column of the piece's centre. */
    public int x() {
        return (int) view.lists.list("x")[index];
    }

    /** The row of the piece's centre. */
    public int y() {
        return (int) view.lists.list("y")[index];
    }

    /** {@code none}, {@code mini} or {@code full}. */
    public String spin() {
        return view.names("spin")[index];
    }

    /** Whether the piece comes from holding. */
    public boolean holds() {
        return !piece().equals(view.piece());
    }

    /** Rows of garbage, before any cancel your own. */
    public int attack() {
        return (int) view.lists.list("attack")[index];
    }

    /** Whether the piece locks so high that it loses the game. */
    public boolean topsOut() {
        return view.lists.list("tops_out")[index] != 0;
    }

    /** What the move and the board after it look like, before any garbage rises. */
    public Features features() {
        return new Features(view.lists, index);
    }
}
