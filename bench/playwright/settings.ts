// What scripts/bench passes in, so that both sides run alike.

export function setting(name: string): string {
  const value = process.env[`BENCH_${name}`];
  if (!value) throw new Error(`BENCH_${name} is not set. Run these tests through scripts/bench.`);
  return value;
}

export const settings = {
  baseURL: setting("BASE_URL"),
  browser: setting("BROWSER"),
  out: setting("OUT"),
  quietMs: Number(setting("MAIL_QUIET_TIME")) * 1000,
  pictures: setting("PICTURES") as "changes" | "every-step" | "on-failure",
};
