package arena;

/** A piece's cells. */
public final class Shape extends Grid {
    Shape(Json rows) {
        super(rows);
    }
}
