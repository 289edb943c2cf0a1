import arena.Candidate;
import arena.Features;
import arena.PlacePlayer;
import arena.Placement;
import arena.View;

/** Rates every way to place the piece by the board that it leaves, and plays the best. */
public class Bot implements PlacePlayer {
    @Override
    public Placement place(View view) {
        return view.choose(Bot::quality);
    }

    /** Pierre Dellacherie's formula. The class Features has the other features. */
    private static double quality(Candidate candidate) {
        Features after = candidate.features();
        double mess =
                after.rowTransitions() + after.columnTransitions() + 4 * after.holes() + after.wells();
        return after.erodedCells() - after.landingHeight() - mess;
    }
}
