package arena;

/** Plays the two-player game, with hold and spins. */
public interface VersusPlayer extends Player {
    /** One of {@link VersusView#candidates}. */
    VersusCandidate versus(VersusView view);
}
