package arena;

/** Where the active piece is. */
public final class Falling {
    private final int turns;
    private final Position position;

    Falling(Json falling) {
        turns = falling.get("turns").asInt();
        position = new Position(falling.get("row").asInt(), falling.get("column").asInt());
    }

    /** How far it has been turned, clockwise. */
    public int turns() {
        return turns;
    }

    /** The top-left cell of the turned shape. */
    public Position position() {
        return position;
    }
}
