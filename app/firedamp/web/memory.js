// What outlasts a reload. It is the tab's own, so that two tabs can work on two seams.

export const recall = (key, otherwise) => JSON.parse(sessionStorage.getItem(key)) ?? otherwise;

export const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));
