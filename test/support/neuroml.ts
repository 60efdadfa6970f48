/** NeuroML files, with one element to a line. */
export const neuroml = (...lines) =>
  ['<neuroml xmlns="http://www.neuroml.org/schema/neuroml2" id="test">', ...lines, '</neuroml>'].join('\n');

export const rate = (tag, type, size, midpoint, scale) =>
  `<${tag} type="HH${type}" rate="${size}" midpoint="${midpoint}" scale="${scale}"/>`;

export const channel = (id, ...gates) =>
  [`<ionChannelHH id="${id}" conductance="10pS">`, ...gates, '</ionChannelHH>'].join('\n');

export const gate = (tag, id, power, ...parts) =>
  [`<${tag} id="${id}" instances="${power}">`, ...parts, `</${tag}>`].join('\n');

export const density = (id, size, reversal, more = '') =>
  `<channelDensity id="${id}" ionChannel="${id}" condDensity="${size}" erev="${reversal}" ${more}/>`;

export const SPHERE = '<proximal x="0" y="0" z="0" diameter="20"/><distal x="0" y="0" z="0" diameter="20"/>';

export const cell = (membrane, { id = 'cell', ends = SPHERE, groups = '', inside = '' } = {}) =>
  [
    `<cell id="${id}">`,
    `<morphology id="shape"><segment id="0">${ends}</segment>${groups}</morphology>`,
    '<biophysicalProperties id="physics"><membraneProperties>',
    ...membrane,
    `</membraneProperties><intracellularProperties>${inside}</intracellularProperties></biophysicalProperties>`,
    '</cell>',
  ].join('\n');

/** A cylinder along x. */
export const cylinder = (from, to, diameter) =>
  `<proximal x="${from}" y="0" z="0" diameter="${diameter}"/><distal x="${to}" y="0" z="0" diameter="${diameter}"/>`;

export const segment = (id, parent, ends) => `<segment id="${id}"><parent segment="${parent}"/>${ends}</segment>`;

export const group = (id, members, more = '') =>
  `<segmentGroup id="${id}">${members.map((member) => `<member segment="${member}"/>`).join('')}${more}</segmentGroup>`;

/** A group that is one unbranched cable, cut into equal compartments. */
export const cableGroup = (id, members, divisions) =>
  group(id, members, `<property tag="numberInternalDivisions" value="${divisions}"/>`).replace(
    '>',
    ' neuroLexId="sao864921383">',
  );

export const species = (model) =>
  `<species id="ca" ion="ca" concentrationModel="${model}" initialConcentration="0mM" initialExtConcentration="2mM"/>`;

/** The squid preset at 6.3 °C, in SI units. Two files have one name, and they include each other. */
export const SQUID_FILES = {
  'cells/squid.nml': neuroml(
    '<include href="../na/channel.nml"/>',
    '<include href="./../k/channel.nml"/>',
    '<ionChannel id="leak" type="ionChannelPassive"><notes>A leak, in µS</notes></ionChannel>',
    cell([
      density('na', '1200 S_per_m2', '0.05V'),
      density('k', '0.036S_per_cm2', '-77mV'),
      density('leak', '0.3 mS_per_cm2', '-54.3 mV'),
      '<specificCapacitance value="0.01 F_per_m2"/><initMembPotential value="-0.065V"/><spikeThresh value="0mV"/>',
    ]),
  ),
  'na/channel.nml': neuroml(
    '<include href="../k/channel.nml"/>',
    channel(
      'na',
      gate(
        'gateHHrates',
        'm',
        3,
        rate('forwardRate', 'ExpLinearRate', '1e3per_s', '-0.04V', '0.01V'),
        rate('reverseRate', 'ExpRate', '4000Hz', '-65mV', '-18mV'),
      ),
      gate(
        'gateHHrates',
        'h',
        1,
        rate('forwardRate', 'ExpRate', '70per_s', '-65mV', '-20mV'),
        rate('reverseRate', 'SigmoidRate', '1per_ms', '-35mV', '10mV'),
      ),
    ),
  ),
  'k/channel.nml': neuroml(
    '<include href="../na/channel.nml"/>',
    channel(
      'k',
      gate(
        'gateHHrates',
        'n',
        4,
        rate('forwardRate', 'ExpLinearRate', '0.1per_ms', '-55mV', '10mV'),
        rate('reverseRate', 'ExpRate', '125per_s', '-65mV', '-80mV'),
      ),
    ),
  ),
};
