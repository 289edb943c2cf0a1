package arena;

/**
 * What all levels share. A contestant implements {@link TickPlayer}, {@link PlacePlayer},
 * {@link QualityPlayer} or {@link VersusPlayer}, and has a constructor without arguments. It is
 * made again for each game.
 */
public interface Player {
    /**
     * Takes one of the manifest's params, as the text that was typed. Called off the clock.
     *
     * @throws IllegalArgumentException to refuse it
     */
    default void configure(String key, String value) {
        throw new IllegalArgumentException("this contestant takes no params");
    }

    /** Prepares for a game. Called once, on the clock. */
    default void init(Setup setup) {}

    /** A contestant that never uses {@link View#candidates} gets shorter messages by saying so. */
    default boolean needsCandidates() {
        return true;
    }

    /** A contestant that uses {@link View#reachable} must say so, as it makes messages longer. */
    default boolean needsReachable() {
        return false;
    }
}
