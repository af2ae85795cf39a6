// The cards that give the answer away. A student's server does not have this folder.

export { faultTitle } from "./fault-titles.js";
export { faults } from "./faults.js";
export { network } from "./network.js";
