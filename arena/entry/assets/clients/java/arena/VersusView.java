package arena;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What a contestant sees in one turn of the two-player game. A piece is its letter. */
public final class VersusView {
    final Json.Table lists;
    private final Json message;
    private final Map<String, String[]> names = new HashMap<>();

    VersusView(Json message) {
        this.message = message;
        lists = new Json.Table(message.get("candidates"));
    }

    /** Java's first lambda and first stream take longer than a turn, so they are used before one. */
    static void warmUp() {
        String line = "{\"candidates\":{\"piece\":[\"I\",\"T\"],\"tops_out\":[0,0],\"holes\":[1,0]}}";
        VersusView view = new VersusView(new Json(line, 0));
        int weight = line.length();
        VersusCandidate best = view.choose(one -> weight * one.features().holes());
        view.candidates().stream()
                .filter(one -> !one.piece().equals(best.piece() + weight))
                .max(Comparator.comparingDouble(one -> one.features().holes()));
    }

    /** Your own board, 10 by 40, with row 0 at the top. */
    public Board board() {
        return new Board(message.get("board"), null);
    }

    /** The opponent's board, before its move of this turn. */
    public Board opponentBoard() {
        return new Board(message.get("opponent_board"), null);
    }

    /** The current piece. */
    public String piece() {
        return message.get("piece").asString();
    }

    /** The pieces that follow. */
    public List<String> queue() {
        return List.of(message.get("queue").asStrings());
    }

    /** The held piece, or null. */
    public String hold() {
        return message.get("hold").isNull() ? null : message.get("hold").asString();
    }

    /** The pieces from which the one after the queue is drawn. */
    public List<String> bag() {
        return List.of(message.get("bag").asStrings());
    }

    /** The rows of garbage that rise unless this move clears a row. */
    public int pending() {
        return message.get("pending").asInt();
    }

    /** The opponent's pending garbage. */
    public int opponentPending() {
        return message.get("opponent_pending").asInt();
    }

    /** How many moves in a row have just cleared rows. */
    public int combo() {
        return message.get("combo").asInt();
    }

    /** Whether the last clear was a spin or had four rows. */
    public boolean backToBack() {
        return message.get("back_to_back").isTrue();
    }

    /** The time for this move, in milliseconds. */
    public int timeToGo() {
        return message.get("time_to_go").asInt();
    }

    /** Every legal move: those of the current piece, and then those that hold. */
    public List<VersusCandidate> candidates() {
        List<VersusCandidate> all = new ArrayList<>();
        while (all.size() < lists.list("tops_out").length) {
            all.add(new VersusCandidate(this, all.size()));
        }
        return all;
    }

    /** The first best candidate. One that tops out is chosen only if all do. */
    public VersusCandidate choose(ToDoubleFunction<VersusCandidate> quality) {
        VersusCandidate best = null;
        double most = Double.NaN;
        for (VersusCandidate candidate : candidates()) {
            if (!candidate.topsOut()) {
                double rating = quality.applyAsDouble(candidate);
                if (best == null || rating > most || Double.isNaN(most) && !Double.isNaN(rating)) {
                    best = candidate;
                    most = rating;
                }
            }
        }
        return best == null ? new VersusCandidate(this, 0) : best;
    }

    String[] names(String key) {
        if (!names.containsKey(key)) {
            names.put(key, message.get("candidates").get(key).asStrings());
        }
        return names.get(key);
    }
}
