import { process } from "../modules/process.js";

export const { arch, argv, cpuUsage, cwd, emitWarning, env, execArgv, exit } = process;
export const { getBuiltinModule, hrtime, memoryUsage, nextTick, pid, platform } = process;
export const { release, title, uptime, version, versions } = process;
export const { argv0, chdir, config, execPath, features, kill, ppid, report, umask } = process;
export const { getegid, geteuid, getgid, getgroups, getuid } = process;
export const { stderr, stdin, stdout } = Object(process);
export default process;
