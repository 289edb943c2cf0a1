package arena;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The game as a contestant sees it when it is asked for an answer. */
public final class View {
    private final Setup setup;
    private final boolean hasSlides;
    private final Json message;
    /** The first view of this piece, which alone is sent its candidates. */
    private final View first;

    private Board board;
    private List<Candidate> candidates;

    View(Setup setup, boolean hasSlides, Json message, View previous) {
        this.setup = setup;
        this.hasSlides = hasSlides;
        this.message = message;
        first = previous == null || message.get("is_new_piece").isTrue() ? this : previous.first;
    }

    /** The rules, the size and the piece types. */
    public Setup setup() {
        return setup;
    }

    /** The settled cells, without the active piece. */
    public Board board() {
        if (first.board == null) {
            first.board = new Board(message.get("board"), first);
        }
        return first.board;
    }

    /** The active piece's type. */
    public Piece piece() {
        return setup.pieces().get(message.get("piece_index").asInt());
    }

    /** The next piece's type; null under {@code research}. */
    public Piece nextPiece() {
        Json index = message.get("next_piece_index");
        return index.isNull() ? null : setup.pieces().get(index.asInt());
    }

    /** Where the active piece is now. */
    public Falling falling() {
        return new Falling(message.get("falling"));
    }

    /** Whether this is the first answer for the active piece. */
    public boolean isNewPiece() {
        return first == this;
    }

    /** The points earned so far. */
    public long points() {
        return (long) message.get("points").asNumber();
    }

    /** The milliseconds left of the budget; 2,147,483,647 if there is none. */
    public long timeToGo() {
        return (long) message.get("time_to_go").asNumber();
    }

    /** The legal placements of the active piece, by turn and then by column; at least one. */
    public List<Candidate> candidates() {
        if (first.candidates == null) {
            first.candidates = first.readCandidates(first.message, false);
        }
        return first.candidates;
    }

    /** The candidates, and then every other place where the piece can lock. */
    public List<Candidate> reachable() {
        if (!hasSlides) {
            throw new IllegalStateException("return true from `needsReachable` to use `reachable`");
        }
        List<Candidate> all = new ArrayList<>(candidates());
        all.addAll(readCandidates(first.message.get("slides"), true));
        return all;
    }

    /** The first candidate of the highest quality. One that tops out only if all do. */
    public Placement choose(ToDoubleFunction<Candidate> quality) {
        return choose(quality, candidates());
    }

    /** The same, among these candidates. */
    public Placement choose(ToDoubleFunction<Candidate> quality, List<Candidate> among) {
        Candidate best = null;
        double most = Double.NaN;
        for (Candidate candidate : among) {
            if (!candidate.topsOut()) {
                double rating = quality.applyAsDouble(candidate);
                if (best == null || rating > most || Double.isNaN(most) && !Double.isNaN(rating)) {
                    best = candidate;
                    most = rating;
                }
            }
        }
        return (best == null ? candidates().get(0) : best).placement();
    }

    private List<Candidate> readCandidates(Json source, boolean slide) {
        Json lists = source.get("candidates");
        double[] turns = lists.get("turns").asNumbers();
        double[] columns = lists.get("column").asNumbers();
        double[] rows = lists.get("row").asNumbers();
        double[] landings = lists.get("landing_row").asNumbers();
        Json.Table table = new Json.Table(source.get("features"));
        Piece piece = piece();
        Candidate[] read = new Candidate[turns.length];
        for (int i = 0; i < read.length; i++) {
            int slideRow = slide ? (int) landings[i] : -1;
            Placement placement = new Placement((int) turns[i], (int) columns[i], slideRow);
            Shape shape = piece.shape(placement.turns());
            Features features = new Features(table, i);
            read[i] = new Candidate(placement, shape, (int) rows[i], (int) landings[i], features);
        }
        return List.of(read);
    }
}
