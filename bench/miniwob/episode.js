// Added to each MiniWoB++ task by scripts/miniwob: one seeded episode with no time limit, whose reward is shown as text.

/**
 * @typedef {object} Core The parts of MiniWoB++'s `core` that are used here.
 * @property {number} EPISODE_MAX_TIME
 * @property {() => void} startEpisodeReal
 * @property {(...outcome: unknown[]) => void} endEpisode
 */
const wob = /** @type {{core: Core, Math: {seedrandom(seed: string): void}, WOB_RAW_REWARD_GLOBAL: number}} */ (
  /** @type {unknown} */ (window)
);

// This runs after the task's own `onload`, which was set earlier.
window.addEventListener("load", () => {
  const reward = document.createElement("p");
  reward.style.cssText = "position: absolute; left: 500px; top: 0";
  document.body.append(reward);

  const endEpisode = wob.core.endEpisode;
  wob.core.endEpisode = (...outcome) => {
    endEpisode(...outcome);
    // The brackets keep "1" from matching a part of "-1" or "1.5".
    reward.textContent = `Raw reward [${wob.WOB_RAW_REWARD_GLOBAL}]`;
  };

  wob.core.EPISODE_MAX_TIME = 24 * 60 * 60 * 1000;
  // A test names another seed where the usual one sets a problem that is solved without touching the widget.
  wob.Math.seedrandom(new URLSearchParams(location.search).get("seed") ?? "proofwalk");
  wob.core.startEpisodeReal();
});
