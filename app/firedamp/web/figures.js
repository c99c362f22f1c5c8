// Numbers for people.
import { say, unitOf, valueOf } from "./words.js";

export const GRADES = [..."ⅠⅡⅢⅣⅤ"];
const MOST_DECIMALS = 15;

// Rounded, but never onto or across a limit: 7.996 must not read as 8 beside a limit of 8.
export function figure(value, limits = [], decimals = 2) {
  const keepsSides = (shown) =>
    limits.every((limit) => Math.sign(shown - limit) === Math.sign(value - limit));
  for (let places = decimals; places <= MOST_DECIMALS; places += 1) {
    const shown = Number(value.toFixed(places));
    if (keepsSides(shown) && (shown !== 0 || value === 0)) return String(shown);
  }
  return String(value);
}

export const exactly = (value, limits) => figure(value, limits, 4);

export function percent(share, threshold) {
  const inPercent = (value) => Number((100 * value).toFixed(8));
  return `${figure(inPercent(share), [100, ...(threshold ? [inPercent(threshold)] : [])], 1)}%`;
}

// "0%" would read as impossible, and "100%" as certain.
export function chance(probability, threshold) {
  if (probability < 0.001 && !(threshold <= 0.001)) return "< 0.1%";
  return probability > 0.999 && !(threshold >= 0.999) ? "> 99.9%" : percent(probability, threshold);
}

export const withItsUnit = (name, shown) => `${shown}\u00a0${unitOf(name)}`.trim();

// A field's value of any kind.
export function quantity(name, value, limits) {
  if (typeof value !== "number") return typeof value === "boolean" ? valueOf(value) : value;
  return name === "destruction_type" ? GRADES[value - 1] : withItsUnit(name, exactly(value, limits));
}

export const range = (low, high) => (low === high ? low : say("range", { low, high }));

export const count = (number) => number.toLocaleString("en");

// A formula's result may have 15 decimals, which Excel itself would hide.
export const cellText = (text, limits) =>
  /^-?\d+\.\d{5,}$/.test(text) ? exactly(Number(text), limits) : text;
