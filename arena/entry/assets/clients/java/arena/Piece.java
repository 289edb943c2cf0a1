package arena;

import java.util.List;

/** A piece type. */
public final class Piece {
    private final int index;
    private final Json piece;
    private final Shape[] shapes = new Shape[4];

    Piece(int index, Json piece) {
        this.index = index;
        this.piece = piece;
        List<Json> turned = piece.get("shapes").asList();
        for (int turns = 0; turns < shapes.length; turns++) {
            shapes[turns] = new Shape(turned.get(turns));
        }
    }

    /** Its place in {@link Setup#pieces}. */
    public int index() {
        return index;
    }

    /** The piece after this many clockwise quarter turns, in its tight bounding box. */
    public Shape shape(int turns) {
        return shapes[turns & 3];
    }

    /** The unturned piece in the 7x7 box about whose centre it turns. */
    public Shape box() {
        return new Shape(piece.get("box"));
    }
}
