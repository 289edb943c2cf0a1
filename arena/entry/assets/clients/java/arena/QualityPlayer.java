package arena;

/** Rates one candidate at a time; the arena plays the first best. Plays every rule set. */
public interface QualityPlayer extends Player {
    /**
     * How good it is to let {@code piece}, already turned, fall from {@code position}. Higher is
     * better, and NaN is worst. {@code nextPiece} is null under {@code research}.
     */
    double computeMoveQuality(Board board, Shape piece, Position position, Piece nextPiece);
}
