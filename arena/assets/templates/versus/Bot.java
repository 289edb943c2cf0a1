import arena.Features;
import arena.VersusCandidate;
import arena.VersusPlayer;
import arena.VersusView;

/** Rates every legal move by its attack and by the board that it leaves, and plays the best. */
public class Bot implements VersusPlayer {
    @Override
    public VersusCandidate versus(VersusView view) {
        int pending = view.pending();
        return view.choose(candidate -> quality(pending, candidate));
    }

    /** Higher is better. */
    private static double quality(int pending, VersusCandidate candidate) {
        Features after = candidate.features();
        boolean isSafe = after.maxHeight() + pending < 10;
        boolean isWeak = isSafe && after.rowsCleared() > 0 && candidate.attack() < 2;
        int mess = after.rowTransitions() + after.columnTransitions() + 7 * after.holes();
        double shape = 0.6 * after.landingHeight() + 0.4 * after.bumpiness();
        return 5 * candidate.attack() - (isWeak ? 4 : 0) - mess - shape;
    }
}
