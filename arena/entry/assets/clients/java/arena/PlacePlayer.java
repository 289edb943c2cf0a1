package arena;

/** Answers once a piece with a placement. Plays every rule set. */
public interface PlacePlayer extends Player {
    /** Where the active piece should go. {@link View#candidates} lists what is legal. */
    Placement place(View view);

    /**
     * What it thinks of a candidate: higher is better, and NaN is no opinion. Only {@code arena
     * watch} asks; a scored game never does.
     */
    default double rate(View view, Candidate candidate) {
        return Double.NaN;
    }
}
