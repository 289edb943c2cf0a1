package arena;

/** A legal placement, and where it leads. */
public final class Candidate {
    private final Placement placement;
    private final Shape shape;
    private final int row;
    private final int landingRow;
    private final Features features;

    Candidate(Placement placement, Shape shape, int row, int landingRow, Features features) {
        this.placement = placement;
        this.shape = shape;
        this.row = row;
        this.landingRow = landingRow;
        this.features = features;
    }

    /** The answer that plays it. */
    public Placement placement() {
        return placement;
    }

    /** The turned piece. */
    public Shape shape() {
        return shape;
    }

    /** Where its straight fall begins. */
    public Position position() {
        return new Position(row, placement.column());
    }

    /** Where it locks. */
    public Position landing() {
        return new Position(landingRow, placement.column());
    }

    /** Whether it takes a route of its own, such as a slide under an overhang. */
    public boolean slides() {
        return placement.slideRow >= 0;
    }

    /** Whether playing it ends the game. */
    public boolean topsOut() {
        return landingRow < 0;
    }

    /** What the move and the board after it look like. */
    public Features features() {
        return features;
    }
}
