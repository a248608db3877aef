// Shared by the boardgame.io and Colyseus benchmarks.
const { fork } = require('child_process');
const { once } = require('events');
const fs = require('fs');

function cpuMicros(pid) {
  const f = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(f[11]) + Number(f[12])) * 1e4; // CLK_TCK = 100
}

// Busy (including stolen) CPU time of the whole machine.
function machineMicros() {
  const f = fs.readFileSync('/proc/stat', 'utf8').split(/\s+/).map(Number);
  return (f[1] + f[2] + f[3] + f[6] + f[7] + f[8]) * 1e4;
}

// Forks a server, waits for its address, runs body(pid, url), then stops it by pid.
async function withServer(script, args, body) {
  const env = { ...process.env, NODE_ENV: 'production' };
  const server = fork(script, args, { env, stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
  const exited = once(server, 'exit');
  const limit = setTimeout(() => { console.error('timed out'); process.exit(1); }, 150_000);
  const stop = () => server.kill('SIGKILL');
  process.on('exit', stop);
  try {
    const [{ address, port }] = await once(server, 'message');
    if (address !== '127.0.0.1') throw new Error(`bound to ${address}`);
    return await body(server.pid, `http://127.0.0.1:${port}`);
  } finally {
    clearTimeout(limit);
    stop();
    await exited;
  }
}

// Plays `windows` x `moves` moves in each match. match.move() resolves when all 4 players saw it.
async function measure(pid, matches, windows, moves) {
  const result = {}, times = [], n = matches.length * moves;
  const start = performance.now(), cpu = cpuMicros(pid), own = cpuMicros(process.pid);
  const others = () => machineMicros() - cpuMicros(pid) - cpuMicros(process.pid), busy = others();
  for (let w = 1; w <= windows; w++) {
    const before = cpuMicros(pid);
    await Promise.all(matches.map(async (match) => {
      for (let i = 0; i < moves; i++) {
        const t = performance.now();
        await match.move();
        times.push(performance.now() - t);
      }
    }));
    result[`server_us_to_move_${w * moves}`] = (cpuMicros(pid) - before) / n;
  }
  const total = n * windows, seconds = (performance.now() - start) / 1e3;
  times.sort((a, b) => a - b);
  return {
    per_s: total / seconds,
    server_us: (cpuMicros(pid) - cpu) / total,
    client_us: (cpuMicros(process.pid) - own) / total,
    other_cores: (others() - busy) / 1e6 / seconds,
    p50_ms: times[total >> 1],
    p99_ms: times[Math.floor(total * 0.99)],
    ...result,
  };
}

// Warms the server up on throwaway matches, then measures fresh ones.
async function warmAndMeasure(pid, open, count, windows, moves, warmMoves) {
  const play = async (n, w, m) => {
    const matches = [];
    for (let i = 0; i < n; i++) matches.push(await open());
    const result = await measure(pid, matches, w, m);
    await Promise.all(matches.map((match) => match.close()));
    return result;
  };
  if (warmMoves) await play(50, 1, warmMoves);
  return play(count, windows, moves);
}

async function report(name, run) {
  const runs = [];
  for (let i = 0; i < Number(process.env.RUNS ?? 3); i++) {
    runs.push(Object.fromEntries(Object.entries(await run()).map(([k, v]) => [k, +v.toFixed(2)])));
  }
  const middle = (k) => runs.map((r) => r[k]).sort((a, b) => a - b)[runs.length >> 1];
  const median = Object.fromEntries(Object.keys(runs[0]).map((k) => [k, middle(k)]));
  console.log(JSON.stringify({ name, median, runs }));
}

module.exports = { withServer, warmAndMeasure, report };
