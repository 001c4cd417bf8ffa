/** Names typed in one line, with commas of either script or spaces between them. */
export const splitNames = (text: string): string[] => [...new Set(text.split(/[,，、\s]+/).filter(Boolean))];
