package arena;

import java.util.ArrayList;
import java.util.List;

/** The rules, the board's size and the piece types of a game. */
public final class Setup {
    private final String rules;
    private final boolean isVersus;
    private final int width;
    private final int height;
    private final List<Piece> pieces;

    Setup(String rules, boolean isVersus, Json message) {
        this.rules = rules;
        this.isVersus = isVersus;
        width = message.get("width").asInt();
        height = message.get("height").asInt();
        List<Piece> read = new ArrayList<>();
        for (Json piece : message.get("pieces").asList()) {
            read.add(new Piece(read.size(), piece));
        }
        pieces = List.copyOf(read);
    }

    /** {@code challenge}, {@code homework} or {@code research}. */
    public String rules() {
        return rules;
    }

    /** Whether this is the two-player game, in which garbage changes the board between pieces. */
    public boolean isVersus() {
        return isVersus;
    }

    /** The board's number of columns. */
    public int width() {
        return width;
    }

    /** The board's number of rows. */
    public int height() {
        return height;
    }

    /** The piece types, by index. */
    public List<Piece> pieces() {
        return pieces;
    }
}
