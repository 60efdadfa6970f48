/** A Slurm of one node, whose every file is in one folder. */
import { availableParallelism, hostname, userInfo } from 'node:os';
import { join } from 'node:path';

/** Small, so that a trial needs several arrays. */
export const MAX_ARRAY_SIZE = 8;

/** @param {string} folder */
export const configFile = (folder) => join(folder, 'slurm.conf');

/** @param {string} folder */
export const mungeSocket = (folder) => join(folder, 'munge.socket');

/**
 * @param {string} folder
 * @param {number[]} ports Of the controller and of the node.
 */
export function configOf(folder, ports) {
  const { username } = userInfo();
  return `ClusterName=spikewave
SlurmctldHost=${hostname().split('.')[0]}(127.0.0.1)
SlurmctldPort=${ports[0]}
SlurmdPort=${ports[1]}
# Listen where the host's name leads, not on every address.
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=${username}
SlurmdUser=${username}
AuthType=auth/munge
CredType=cred/munge
AuthInfo=socket=${mungeSocket(folder)}
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/spool
SlurmctldPidFile=${folder}/slurmctld.pid
SlurmdPidFile=${folder}/slurmd.pid
SlurmctldLogFile=${folder}/slurmctld.log
SlurmdLogFile=${folder}/slurmd.log
PlugStackConfig=${folder}/plugstack.conf
MailProg=/bin/true
# No cgroups, so that it runs in a container, and without root.
ProctrackType=proctrack/pgid
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
MaxArraySize=${MAX_ARRAY_SIZE}
NodeName=node NodeHostname=${hostname().split('.')[0]} NodeAddr=127.0.0.1 CPUs=${Math.max(availableParallelism(), 2)}
PartitionName=local Nodes=node Default=YES MaxTime=INFINITE State=UP
`;
}
