package arena;

import java.util.List;
import java.util.Locale;

/** Turns each of the arena's messages into a call of the player, and its result into an answer. */
final class Client {
    private static final int PROTOCOL = 1;

    private final Player player;
    private String rules;
    private boolean isVersus;
    private Setup setup;
    private View view;

    Client(Player player) {
        this.player = player;
    }

    String answer(String line) {
        Json message = new Json(line, 0);
        switch (message.get("type").asString()) {
            case "hello":
                isVersus = line.endsWith(",\"versus\":true}");
                return greet(message);
            case "init":
                setup = new Setup(rules, isVersus, message);
                if (isVersus) {
                    VersusView.warmUp();
                }
                player.init(setup);
                return "{}";
            case "tick":
                view = new View(setup, player.needsReachable(), message, view);
                Move move = present(((TickPlayer) player).tetris(view), "tetris");
                return "{\"move\":\"" + move.name().toLowerCase(Locale.ROOT) + "\"}";
            case "place":
                view = new View(setup, player.needsReachable(), message, null);
                Placement placement = present(((PlacePlayer) player).place(view), "place");
                String row = placement.slideRow < 0 ? "" : ",\"landing_row\":" + placement.slideRow;
                return "{\"turns\":" + placement.turns()
                        + ",\"column\":" + placement.column() + row + "}";
            case "versus":
                VersusCandidate chosen = ((VersusPlayer) player).versus(new VersusView(message));
                return "{\"candidate\":" + present(chosen, "versus").index + "}";
            case "rate":
                view = new View(setup, player.needsReachable(), message, null);
                return ratings();
            default:
                return "{}";
        }
    }

    private String greet(Json message) {
        rules = message.get("rules").asString();
        List<Json> params = message.get("params").asList();
        for (int i = 0; i < params.size(); i += 2) {
            String key = params.get(i).asString();
            try {
                player.configure(key, params.get(i + 1).asString());
            } catch (IllegalArgumentException refusal) {
                boolean isClear = refusal.getClass() == IllegalArgumentException.class;
                String reason = isClear ? String.valueOf(refusal.getMessage()) : refusal.toString();
                return "{\"error\":" + Json.quote(reason) + ",\"param\":" + Json.quote(key) + "}";
            }
        }
        return "{\"protocol\":" + PROTOCOL
                + ",\"level\":\"" + level()
                + "\",\"candidates\":" + player.needsCandidates()
                + ",\"reachable\":" + player.needsReachable()
                + ",\"rates\":" + (player instanceof PlacePlayer) + "}";
    }

    private String level() {
        if (player instanceof VersusPlayer && isVersus) {
            return "versus";
        }
        if (player instanceof TickPlayer && rules.equals("challenge")) {
            return "tick";
        }
        if (player instanceof PlacePlayer) {
            return "place";
        }
        if (player instanceof QualityPlayer) {
            return "quality";
        }
        return player instanceof TickPlayer ? "tick" : "versus";
    }

    private String ratings() {
        StringBuilder ratings = new StringBuilder();
        Piece nextPiece = view.nextPiece();
        for (Candidate candidate : view.candidates()) {
            double rating = Double.NaN;
            if (player instanceof PlacePlayer) {
                rating = ((PlacePlayer) player).rate(view, candidate);
            } else if (!candidate.topsOut()) {
                rating = ((QualityPlayer) player).computeMoveQuality(
                        view.board(), candidate.shape(), candidate.position(), nextPiece);
            }
            ratings.append(',').append(Json.write(rating));
        }
        return "{\"ratings\":[" + ratings.substring(1) + "]}";
    }

    private static <T> T present(T answer, String method) {
        if (answer == null) {
            throw new NullPointerException("`" + method + "` returned null");
        }
        return answer;
    }
}
