import arena.Candidate;
import arena.Features;
import arena.PlacePlayer;
import arena.Placement;
import arena.View;

/** A place-level contestant: Pierre Dellacherie's controller, on the arena's features. */
public final class Bot implements PlacePlayer {
    private double holes = -4;

    @Override
    public void configure(String key, String value) {
        if (!key.equals("holes")) {
            throw new IllegalArgumentException("the only param is `holes`");
        }
        holes = Double.parseDouble(value);
    }

    @Override
    public double rate(View view, Candidate candidate) {
        Features after = candidate.features();
        int roughness = after.rowTransitions() + after.columnTransitions() + after.wells();
        return after.erodedCells() - after.landingHeight() - roughness + holes * after.holes();
    }

    @Override
    public Placement place(View view) {
        return view.choose(candidate -> rate(view, candidate));
    }
}
